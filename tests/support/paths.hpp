// Where a test finds its inputs: relative to its own executable, in the build tree and in a bundle alike.
#pragma once

#include <filesystem>

namespace tiller::test {

// The folder that holds bin/, lib/ and data/.
inline std::filesystem::path root() { return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path(); }

// A file or folder under tests/data.
inline std::filesystem::path data(const std::filesystem::path& name) { return root() / "data" / name; }

}  // namespace tiller::test
