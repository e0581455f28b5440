#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace dtexl {

/// A file that is written in pieces, and appears whole or not at all. Until `commit` it has no name, so that
/// even a killed process leaves nothing. On a file system that cannot do that, such as NFS, it has a hidden
/// one.
class WholeFile {
public:
  explicit WholeFile(std::filesystem::path path);
  ~WholeFile();
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;

  /// A failure is kept for `check` and `commit`, which throw Error.
  void append(std::string_view bytes);
  void check() const;
  void commit();

private:
  /// Takes the result of a system call.
  void note(long result);

  std::filesystem::path path_;
  std::filesystem::path partial_;
  int descriptor_;
  bool nameless_;
  std::error_code failure_;
};

/// Whether `file` is what a killed process left of a WholeFile called `name`.
bool is_part_of(const std::filesystem::path& file, std::string_view name);

}  // namespace dtexl
