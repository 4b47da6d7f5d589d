// Runs the built `tiller` command as a user would: from a shell, in a folder that holds a copy of tests/data/cli.
#pragma once

#include <gmock/gmock.h>

#include <string>

namespace tiller::test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

void PrintTo(const Outcome& outcome, std::ostream* stream);

// Exits with 0, and its stdout matches.
::testing::Matcher<Outcome> Prints(const ::testing::Matcher<std::string>& out);

// Exits with 1, and its stderr has error[TI_ERROR_`code`] and the text.
::testing::Matcher<Outcome> Fails(const std::string& code, const std::string& text);

class CommandTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Runs a line of shell, with `tiller` on the path and a cache of its own.
  Outcome sh(const std::string& line) const;

  // What the line's stdout and stderr show on a terminal.
  std::string on_terminal(const std::string& line) const;

  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  bool exists(const std::string& name) const;
  std::string read(const std::string& name) const;
  void write(const std::string& name, const std::string& contents) const;

 private:
  std::string folder_;
};

}  // namespace tiller::test
