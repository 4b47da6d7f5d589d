#include "cli/command.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "support/paths.hpp"

namespace tiller::test {

namespace fs = std::filesystem;
using ::testing::Field;

void PrintTo(const Outcome& outcome, std::ostream* stream) {
  *stream << "exit status " << outcome.status << "\n--- stdout\n" << outcome.out << "--- stderr\n" << outcome.err;
}

::testing::Matcher<Outcome> Prints(const ::testing::Matcher<std::string>& out) {
  return AllOf(Field("status", &Outcome::status, 0), Field("stdout", &Outcome::out, out));
}

::testing::Matcher<Outcome> Fails(const std::string& code, const std::string& text) {
  return AllOf(Field("status", &Outcome::status, 1),
               Field("stderr", &Outcome::err, AllOf(HasSubstr("error[TI_ERROR_" + code + "]: "), HasSubstr(text))));
}

void CommandTest::SetUp() {
  std::string pattern = fs::temp_directory_path() / "tiller-cli-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  folder_ = fs::canonical(pattern);
  for (const auto& file : fs::directory_iterator(data("cli"))) fs::copy_file(file, folder_ / file.path().filename());
}

void CommandTest::TearDown() { fs::remove_all(folder_); }

Outcome CommandTest::sh(const std::string& line) const {
  std::ostringstream script;
  script << "cd " << std::quoted(folder_) << " && unset NO_COLOR TILLER_BACKTRACE && export PATH=" << root() / "bin"
         << R"(:"$PATH" TERM=xterm TILLER_CACHE_DIR="$PWD/cache" TILLER_DRIVER="${TILLER_DRIVER:-emulator}" && ()"
         << line << ") >.out 2>.err";
  const int status = std::system(script.str().c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

std::string CommandTest::on_terminal(const std::string& line) const {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  if (terminal < 0 || unlockpt(terminal) != 0) return "(this machine has no terminal to give)";
  sh(line + " >" + ptsname(terminal) + " 2>&1");
  std::string shown;
  for (char byte = 0; ::read(terminal, &byte, 1) == 1;) shown += byte;
  close(terminal);
  return shown;
}

bool CommandTest::exists(const std::string& name) const { return fs::exists(path(name)); }

std::string CommandTest::read(const std::string& name) const {
  std::ostringstream contents;
  contents << std::ifstream(path(name)).rdbuf();
  return contents.str();
}

void CommandTest::write(const std::string& name, const std::string& contents) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name)) << contents;
}

}  // namespace tiller::test
