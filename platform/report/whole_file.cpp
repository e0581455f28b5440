#include "platform/report/whole_file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "models/base/error.h"

namespace dtexl {

WholeFile::WholeFile(std::filesystem::path path)
    : path_(std::move(path)),
      partial_(path_.parent_path() / fmt::format(".{}.{}.part", path_.filename().string(), getpid())),
      descriptor_(open((path_.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)),
      nameless_(descriptor_ >= 0) {
  unlink(partial_.c_str());  // left by an earlier process with our number
  if (!nameless_) descriptor_ = open(partial_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  note(descriptor_);
}

WholeFile::~WholeFile() {
  if (descriptor_ >= 0) close(descriptor_);
  unlink(partial_.c_str());
}

void WholeFile::append(std::string_view bytes) {
  while (!failure_ && !bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    note(written);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void WholeFile::check() const {
  if (failure_) throw Error(R"(cannot write "{}": {})", path_.string(), failure_.message());
}

void WholeFile::commit() {
  check();
  if (nameless_) {  // A link cannot replace a file, so this too is renamed.
    const std::string own = fmt::format("/proc/self/fd/{}", descriptor_);
    note(linkat(AT_FDCWD, own.c_str(), AT_FDCWD, partial_.c_str(), AT_SYMLINK_FOLLOW));
  }
  note(close(std::exchange(descriptor_, -1)));
  if (!failure_) std::filesystem::rename(partial_, path_, failure_);
  check();
}

void WholeFile::note(long result) {
  if (result < 0 && !failure_) failure_ = {errno, std::generic_category()};
}

bool is_part_of(const std::filesystem::path& file, std::string_view name) {
  return fnmatch(fmt::format(".{}.+([0-9]).part", name).c_str(), file.filename().c_str(), FNM_EXTMATCH) == 0;
}

}  // namespace dtexl
