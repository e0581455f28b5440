#include "platform/study/run_store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "models/base/error.h"
#include "models/base/log.h"
#include "platform/study/labels.h"
#include "platform/system/config_file.h"

namespace dtexl {
namespace {

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string run_folder(const RunPlan& plan) {
  const std::string& name = plan.workload.name;
  const auto [tiles, draws, l2, timeline] = plan.logs;
  const std::string outputs = fmt::format("{} {} {} {} {}", static_cast<int>(plan.images),
                                          static_cast<int>(tiles.value()), draws, l2, timeline);
  const std::string identity =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", name, plan.workload.hash, plan.frames.played.text(),
                  plan.frames.warmup, outputs, format_config(plan.config));
  return fmt::format("{}/{}-{}", runs_folder, make_labels({name}, {name}).front().folder, hash_of(identity));
}

std::string program_hash() {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf())) {
    throw Error("cannot read /proc/self/exe, which tells whether earlier results are this program's");
  }
  return hash_of(bytes.view());
}

FolderLock::FolderLock(const std::filesystem::path& folder)
    : descriptor_(open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ >= 0) {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
    if (errno == EWOULDBLOCK) log_info(fmt::format("waiting for another study to leave {}", folder.string()));
    if (flock(descriptor_, LOCK_EX) == 0) return;
  }
  const std::string reason = std::strerror(errno);
  close(descriptor_);
  throw InputError(R"(cannot lock the folder "{}": {}; choose another with --out)", folder.string(), reason);
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace dtexl
