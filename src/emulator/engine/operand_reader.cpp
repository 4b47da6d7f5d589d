#include "emulator/engine/operand_reader.hpp"

#include <utility>

#include "emulator/engine/bits.hpp"
#include "emulator/engine/text.hpp"

namespace tiller::emulator {
namespace {

using syntax::Term;
using Kind = Token::Kind;

constexpr int kDeepestExpression = 64;

// 0 if the token is not a binary operator.
int precedence_of(const Token& token) {
  if (token.kind != Kind::kPunctuation) return 0;
  switch (token.text[0]) {
    case '|': return 1;
    case '^': return 2;
    case '&': return 3;
    case '<':
    case '>': return token.text.size() == 2 ? 4 : 0;
    case '+':
    case '-': return 5;
    case '*':
    case '/': return 6;
    default: return 0;
  }
}

uint64_t apply(char operation, uint64_t a, uint64_t b) {
  switch (operation) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return a << (b % 64);
    case '>': return static_cast<int64_t>(a) >> (b % 64);
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    default: return static_cast<uint64_t>(Int128{static_cast<int64_t>(a)} / static_cast<int64_t>(b));
  }
}

bool is_float(const Token& token) { return token.kind == Kind::kSingle || token.kind == Kind::kDouble; }

}  // namespace

Token OperandReader::advance() { return error_ ? token_ : std::exchange(token_, tokenizer_.next()); }

bool OperandReader::accept(std::string_view punctuation) {
  if (!at(punctuation)) return false;
  advance();
  return true;
}

bool OperandReader::accept_dotted(std::string_view word) {
  if (!at(Kind::kDotted) || token_.text != word) return false;
  advance();
  return true;
}

void OperandReader::expect(std::string_view punctuation) {
  if (!accept(punctuation)) fail_syntax();
}

Token OperandReader::expect(Kind kind) {
  if (!at(kind)) fail_syntax();
  return advance();
}

void OperandReader::fail(std::string message) {
  if (error_) return;
  error_ = PtxError{token_.line, std::move(message)};
  token_ = {Kind::kEnd, {}, 0, token_.line};
}

void OperandReader::fail_syntax() {
  if (at(Kind::kEnd)) return fail("Parsing error: the text ends too soon");
  std::string near(token_.text.substr(0, 64));
  for (char& c : near) c = c >= ' ' && c <= '~' ? c : '?';
  fail(concat("Parsing error near '", at(Kind::kDotted) ? "." : "", near, "': syntax error"));
}

uint64_t OperandReader::bounded(uint64_t limit) {
  const uint64_t value = expect(Kind::kInteger).value;
  if (value <= limit) return value;
  fail(concat("Value ", value, " is out of range: the limit here is ", limit));
  return 0;
}

Term OperandReader::simple_term() {
  Term term;
  const bool minus = at("-") && is_float(Tokenizer(tokenizer_).next()) && accept("-");
  if (is_float(token_)) {
    term.kind = at(Kind::kSingle) ? Term::Kind::kSingle : Term::Kind::kDouble;
    term.value = advance().value ^ (uint64_t{minus} << (term.kind == Term::Kind::kSingle ? 31 : 63));
    return term;
  }
  term.negated = accept("!");
  if (!at(Kind::kName) || token_.text == "WARP_SZ") {
    term.value = expression();
    if (std::exchange(term.negated, false)) term.value = term.value == 0 ? 1 : 0;
    return term;
  }

  term.kind = Term::Kind::kName;
  term.name = advance().text;
  if (term.name == "generic" && accept("(")) {
    term.generic = true;
    term.name = expect(Kind::kName).text;
    expect(")");
  }
  if (at(Kind::kDotted)) term.component = advance().text;
  if (at("+") || at("-")) term.value = expression();
  return term;
}

Term OperandReader::operand(bool in_call) {
  if (accept("[")) return address();
  Term group;
  if (accept("{")) {
    group.kind = Term::Kind::kVector;
    group.parts = terms_until("}");
  } else if (in_call && accept("(")) {
    group.kind = Term::Kind::kList;
    group.parts = terms_until(")");
  } else {
    group = simple_term();
  }
  if (!accept("|")) return group;
  Term pair;
  pair.kind = Term::Kind::kPair;
  pair.parts = {std::move(group), simple_term()};
  return pair;
}

std::vector<Term> OperandReader::terms_until(std::string_view close) {
  std::vector<Term> terms;
  if (accept(close)) return terms;
  do {
    terms.push_back(simple_term());
  } while (accept(","));
  expect(close);
  return terms;
}

Term OperandReader::address() {
  Term term = simple_term();
  term.kind = Term::Kind::kAddress;
  while (accept(",")) {  // A texture's sampler and coordinates.
    term.parts = accept("{") ? terms_until("}") : std::vector{simple_term()};
  }
  expect("]");
  return term;
}

uint64_t OperandReader::expression(int least_precedence) {
  uint64_t value = factor();
  while (precedence_of(token_) >= least_precedence) {
    const Token operation = advance();
    const uint64_t right = expression(precedence_of(operation) + 1);
    if (operation.text == "/" && right == 0) {
      fail("Constant expression divides by zero");
      return 0;
    }
    value = apply(operation.text[0], value, right);
  }
  return value;
}

uint64_t OperandReader::factor() {
  if (++depth_ > kDeepestExpression) fail("Constant expression is nested too deeply");
  uint64_t value = 0;
  if (accept("-")) {
    value = -factor();
  } else if (accept("+")) {
    value = factor();
  } else if (accept("~")) {
    value = ~factor();
  } else if (accept("(")) {
    value = expression();
    expect(")");
  } else if (at(Kind::kName) && token_.text == "WARP_SZ") {
    advance();
    value = kWarpSize;
  } else {
    value = expect(Kind::kInteger).value;
  }
  --depth_;
  return value;
}

}  // namespace tiller::emulator
