#include "emulator/engine/forms.hpp"

#include <algorithm>
#include <sstream>

#include "emulator/engine/values.hpp"

namespace tiller::test {
namespace {

// Braces expand as they do in a shell. Among the types, T is the instruction's last part and D the one before it.
struct Pattern {
  std::string instructions;
  std::string types;
  std::string code = {};  // @ stands for the instruction, and the operands are r, a, b, c and d.
};

std::vector<Pattern> patterns_for_75() {
  const std::string integer = "{u16,s16,u32,s32,u64,s64}";
  const std::string any_integer = "{u8,s8,u16,s16,u32,s32,u64,s64}";
  const std::string rounding = "{rn,rz,rm,rp}";
  const std::string integral = "{rni,rzi,rmi,rpi}";
  const std::string comparison = "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}";
  return {
      {"{add,sub,mul.lo,mul.hi,div,rem,min,max}." + integer, "T T T"},
      {"{mad.lo,mad.hi,sad}." + integer, "T T T T"},
      {"{neg,abs}.{s16,s32,s64}", "T T"},
      {"{add,sub}.sat.s32", "T T T"},
      {"mad.hi.sat.s32", "T T T T"},
      {"mul.wide.{u16,s16}", "b32 T T"},
      {"mul.wide.{u32,s32}", "b64 T T"},
      {"mad.wide.{u16,s16}", "b32 T T b32"},
      {"mad.wide.{u32,s32}", "b64 T T b64"},
      {"mul24.{lo,hi}.{u32,s32}", "T T T"},
      {"mad24.{lo.u32,lo.s32,hi.u32,hi.s32,hi.sat.s32}", "T T T T"},
      {"{add,sub}.cc.{u32,s32}", "T T T", "@ r, a, b; addc.u32 r, r, r;"},
      {"{add,sub}.cc.{u64,s64}", "T T T", "@ r, a, b; subc.u64 r, r, a;"},
      {"addc.cc.{u32,s32}", "T T T T T", "add.cc.u32 r, c, d; @ r, a, b; addc.u32 r, r, r;"},
      {"subc.cc.{u32,s32}", "T T T T T", "sub.cc.u32 r, c, d; @ r, a, b; subc.u32 r, r, a;"},
      {"{mad,madc}.{lo,hi}.cc.{u32,s32}", "T T T T T", "add.cc.u32 r, c, d; @ r, a, b, c; addc.u32 r, r, r;"},
      {"{mad,madc}.{lo,hi}.cc.{u64,s64}", "T T T T T", "add.cc.u64 r, c, d; @ r, a, b, c; addc.u64 r, r, r;"},

      {"{and,or,xor}.{pred,b16,b32,b64}", "T T T"},
      {"{not.pred,{not,cnot}.{b16,b32,b64},brev.{b32,b64}}", "T T"},
      {"{shl.{b16,b32,b64},shr." + integer + "}", "T T count"},
      {"shf.{l,r}.{wrap,clamp}.b32", "T T T count"},
      {"{{popc,clz}.{b32,b64},bfind{,.shiftamt}.{u32,s32,u64,s64}}", "u32 T"},
      {"bfe.{u32,s32,u64,s64}", "T T count count", "and.b32 b, b, 255; and.b32 c, c, 255; @ r, a, b, c;"},
      {"bfi.{b32,b64}", "T T T count count", "and.b32 c, c, 255; and.b32 d, d, 255; @ r, a, b, c, d;"},
      {"bmsk.{clamp,wrap}.b32", "T count count"},
      {"szext.{clamp,wrap}.{u32,s32}", "T T count"},
      {"fns.b32", "T T count count", "and.b32 b, b, 31; and.b32 c, c, 15; sub.s32 c, c, 8; @ r, a, b, c;"},
      {"lop3.b32", "T T T T", "@ r, a, b, c, 0x2d;"},
      {"prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "b32 b32 b32 b32"},
      {"{dp4a,dp2a.lo,dp2a.hi}.{u32,s32}.{u32,s32}", "T T T T"},
      {"v{add,sub,avrg,absdiff,min,max}{2,4}.{u32.u32.u32,s32.s32.s32}{,.sat,.add}", "b32 b32 b32 b32"},
      {"vset{2,4}.{u32.u32,s32.s32}.{eq,ne,lt,le,gt,ge}", "b32 b32 b32 b32"},

      {"{add,sub,mul}." + rounding + "{.f32,.ftz.f32,.sat.f32,.f64}", "T T T"},
      {"div." + rounding + "{.f32,.ftz.f32,.f64}", "T T T"},
      {"fma." + rounding + "{.f32,.ftz.f32,.sat.f32,.f64}", "T T T T"},
      {"{rcp,sqrt}." + rounding + "{.f32,.ftz.f32,.f64}", "T T"},
      {"{min,max}.{f32,ftz.f32,f64}", "T T T"},
      {"copysign.{f32,f64}", "T T T"},
      {"{neg,abs}.{f32,ftz.f32,f64,f16,f16x2,ftz.f16}", "T T"},
      {"testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}", "pred T"},
      {"{add,sub,mul}.rn{,.ftz,.sat}.{f16,f16x2}", "T T T"},
      {"fma.rn{,.ftz,.sat}.{f16,f16x2}", "T T T T"},

      {"setp.{eq,ne,lt,le,gt,ge}." + integer, "pred T T"},
      {"setp.{lo,ls,hi,hs}.u32", "pred T T"},
      {"setp." + comparison + ".{f32,ftz.f32,f64,f16}", "pred T T"},
      {"setp.lt.{and,or,xor}.{s32,f32,f16x2}", "u32 T T pred",
       ".reg .pred p, q; @ p|q, a, b, !c; selp.u32 r, 1, 0, p; @q add.u32 r, r, 2;"},
      {"set.{lt,ge}.{u32,s32,f32}.{s16,u64,f32,f64}", "D T T"},
      {"set.{eq,ltu}.{f16.f16,f16.f32,u16.f16,u32.f16,f16x2.f16x2,u32.f16x2}", "D T T"},
      {"selp.{b16,b32,b64}", "T T T pred"},
      {"slct.{b32,b64}.{s32,f32}", "D D D T"},

      {"cvt." + any_integer + "." + any_integer, "D T"},
      {"cvt.sat.{{u8,s8,u16,s16}.{u32,s32},{u8,s16,u32,s32}.{u64,s64},u32.s32,s32.u32,u64.s64,s64.u64,u64.s8}", "D T"},
      {"cvt." + rounding + ".{f16,f32,f64}." + any_integer, "D T"},
      {"cvt." + integral + "." + any_integer + ".{f16,f32,f64}", "D T"},
      {"cvt." + integral + ".{f16.f16,f32.f32,f64.f64,ftz.f32.f32,ftz.s32.f32,sat.f32.f32}", "D T"},
      {"cvt." + rounding + ".{f16.f32,f16.f64,f32.f64,ftz.f32.f64,ftz.f16.f32,sat.f32.f64,sat.f32.s32}", "D T"},
      {"cvt.{f32.f16,f64.f16,f64.f32,ftz.f64.f32,ftz.f32.f32,sat.f32.f32,sat.f64.f64}", "D T"},
  };
}

std::vector<Pattern> patterns_for_90() {
  return {
      {"{add,sub,mul}.rn.{bf16,bf16x2}", "T T T"},
      {"fma.rn{.bf16,.bf16x2,.relu.bf16,.relu.f16x2}", "T T T T"},
      {"{min,max}{,.NaN}.{f16,f16x2,bf16,bf16x2}", "T T T"},
      {"{min,max}.{NaN.f32,relu.s32}", "T T T"},
      {"{neg,abs}.{bf16,bf16x2}", "T T"},
      {"setp.{eq,lt,geu,nan}.bf16", "pred T T"},
      {"set.{eq,ltu}.{bf16x2.bf16x2,u32.bf16x2}", "D T T"},
      {"cvt.{rn,rz,rm,rp}.bf16.{f32,f64,s16,u32,s64}", "D T"},
      {"cvt.{rni,rzi,rmi,rpi}.{bf16,s16,u32,s64}.bf16", "D T"},
      {"cvt.{f32.bf16,f64.bf16,rn.relu.f16.f32,rz.relu.bf16.f32}", "D T"},
      {"cvt.{rn,rz}{,.relu}.{f16x2,bf16x2}.f32", "D T T"},
  };
}

void expand(const std::string& text, std::vector<std::string>& all) {
  const size_t open = text.find('{');
  if (open == std::string::npos) return all.push_back(text);
  std::vector<std::string> choices(1);
  size_t at = open + 1;
  for (int depth = 0; depth > 0 || text[at] != '}'; ++at) {
    depth += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
    if (depth == 0 && text[at] == ',') {
      choices.emplace_back();
    } else {
      choices.back() += text[at];
    }
  }
  for (const std::string& choice : choices) expand(text.substr(0, open).append(choice).append(text, at + 1), all);
}

Form form_of(const std::string& instruction, const Pattern& pattern) {
  Form form = {instruction, {}, pattern.code};
  const size_t last = instruction.rfind('.');
  const size_t previous = instruction.rfind('.', last - 1);
  std::istringstream types(pattern.types);
  for (std::string type; types >> type;) {
    if (type == "T") type = instruction.substr(last + 1);
    if (type == "D") type = instruction.substr(previous + 1, last - previous - 1);
    form.types.push_back(type);
  }
  if (const size_t at = form.code.find("@ "); at != std::string::npos) form.code.replace(at, 1, instruction);
  return form;
}

// Thread i reads element i of one array for each source, and writes element i of the results.
void write_kernel(std::ostream& ptx, size_t number, const Form& form) {
  constexpr char kNames[] = "rabcd";
  ptx << ".entry form" << number
      << "(.param .u64 p0, .param .u64 p1, .param .u64 p2, .param .u64 p3, .param .u64 p4) {\n"
      << ".reg .b32 i, t; .reg .b64 offset, at, x;\n"
      << "mov.u32 i, %ctaid.x; mov.u32 t, %tid.x; mad.lo.u32 i, i, 256, t; mul.wide.u32 offset, i, 8;\n";
  std::string operands;
  for (size_t i = form.types.size(); i-- > 0;) {
    const unsigned width = width_of(form.types[i]);
    const char name = kNames[i];
    operands.insert(0, {i == 0 ? ' ' : ',', name});
    ptx << ".reg ."
        << (width == 1    ? "pred"
            : width <= 16 ? "b16"
            : width == 32 ? "b32"
                          : "b64")
        << ' ' << name << ";"
        << "ld.param.u64 at, [p" << i << "]; add.u64 at, at, offset;";
    if (i != 0 && width == 1) ptx << "ld.u64 x, [at]; setp.ne.u64 " << name << ", x, 0;\n";
    if (i != 0 && width != 1) ptx << "ld.b" << std::max(width, 16U) << ' ' << name << ", [at];\n";
  }
  ptx << (form.code.empty() ? form.instruction + operands + ";" : form.code);
  if (const unsigned width = width_of(form.types[0]); width == 1) {
    ptx << "selp.u64 x, 1, 0, r; st.u64 [at], x; }\n";
  } else {
    ptx << "st.b" << std::max(width, 16U) << " [at], r; }\n";
  }
}

}  // namespace

std::vector<Form> forms_for(int architecture) {
  std::vector<Form> forms;
  for (const Pattern& pattern : architecture == 90 ? patterns_for_90() : patterns_for_75()) {
    std::vector<std::string> instructions;
    expand(pattern.instructions, instructions);
    for (const std::string& instruction : instructions) forms.push_back(form_of(instruction, pattern));
  }
  return forms;
}

std::string ptx_for(const std::vector<Form>& forms, int architecture) {
  std::ostringstream ptx;
  ptx << ".version 8.0\n.target sm_" << architecture << "\n.address_size 64\n";
  for (size_t i = 0; i < forms.size(); ++i) write_kernel(ptx, i, forms[i]);
  return ptx.str();
}

}  // namespace tiller::test
