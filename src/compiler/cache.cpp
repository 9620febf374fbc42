// An entry is the file DIRECTORY/X/NAME, where NAME is the digest of the key and X its first digit. It
// holds a digest of the name and the bytes, and then the bytes.

#include "compiler/cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <llvm/Config/llvm-config.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <memory>
#include <vector>

#include "compiler/descriptor.hpp"
#include "compiler/digest.hpp"
#include "compiler/identity.hpp"
#include "runtime/settings.hpp"
#include "runtime/system_files.hpp"

namespace poclstatic::cache {
namespace {

constexpr uint64_t shardLimit = sizeLimit / 16;
constexpr uint64_t entryLimit = shardLimit / 2;
constexpr uint64_t blockSize = 4096;
/// A shard is measured about once for every so many bytes stored in it, so that a store seldom lists it.
constexpr uint64_t bytesPerSweep = shardLimit / 256;
constexpr time_t touchInterval = 3600;
constexpr mode_t privateMode = 0700;

std::string nameOf(std::string_view key) { return digest({libraryIdentity, LLVM_VERSION_STRING, key}); }

/// Entries are code, so only what no other user can have written is read.
bool isTrusted(const Descriptor& file, struct stat& status) {
  return fstat(file.number(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Descriptor openTrustedDirectory(int parent, const std::string& path) {
  Descriptor directory(openat(parent, path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat status{};
  return isTrusted(directory, status) ? std::move(directory) : Descriptor();
}

Descriptor openShard(const std::string& name, bool create) {
  const std::string path = settings().cacheDirectory;
  const std::string shard = name.substr(0, 1);
  for (size_t end = 0; create && end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), privateMode);
  }
  const Descriptor root = openTrustedDirectory(AT_FDCWD, path);
  if (create) mkdirat(root.number(), shard.c_str(), privateMode);
  return openTrustedDirectory(root.number(), shard);
}

/// Of an entry, or of one that is being written. Nothing else is ever removed.
bool isOurName(std::string_view name) {
  return name.size() >= digestLength && name.find_first_not_of("0123456789abcdef") >= digestLength &&
         (name.size() == digestLength || name.ends_with(".part"));
}

/// Removes the entries that were used longest ago, once the shard is nearly full.
void sweep(const Descriptor& shard) {
  struct Entry {
    time_t used;
    uint64_t size;
    std::string name;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(fcntl(shard.number(), F_DUPFD_CLOEXEC, 0)),
                                                    closedir);
  while (const dirent* file = listing ? readdir(listing.get()) : nullptr) {
    struct stat status{};
    if (!isOurName(file->d_name) || fstatat(shard.number(), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    entries.push_back({status.st_mtime, std::max<uint64_t>(status.st_size, blockSize), file->d_name});
    total += entries.back().size;
  }
  if (total <= shardLimit / 8 * 7) return;
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= shardLimit / 4 * 3) break;
    unlinkat(shard.number(), entry.name.c_str(), 0);
    total -= entry.size;
  }
}

bool mayWrite(uint64_t size) { return size <= entryLimit && fileMayGrowTo(size); }

}  // namespace

bool isEnabled() {
  const Settings current = settings();
  return current.cache && !current.cacheDirectory.empty();
}

std::optional<std::string> load(std::string_view key) {
  if (!isEnabled()) return std::nullopt;
  const std::string name = nameOf(key);
  const Descriptor file(
      openat(openShard(name, false).number(), name.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!isTrusted(file, status)) return std::nullopt;
  const uint64_t size = status.st_size;
  if (!S_ISREG(status.st_mode) || size < digestLength || size > entryLimit) return std::nullopt;

  const std::optional<std::string> check = file.read(digestLength);
  std::optional<std::string> bytes = file.read(size - digestLength);
  if (!bytes || check != digest({name, *bytes})) return std::nullopt;
  if (std::time(nullptr) - status.st_mtime > touchInterval) futimens(file.number(), nullptr);
  return bytes;
}

void store(std::string_view key, std::string_view bytes) {
  if (!isEnabled() || !mayWrite(digestLength + bytes.size())) return;
  const std::string name = nameOf(key);
  const Descriptor shard = openShard(name, true);
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  const std::string part = name + "." + std::to_string(gettid()) + "." + std::to_string(now) + ".part";
  const Descriptor file(openat(shard.number(), part.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file.number() < 0) return;

  const std::string check = digest({name, bytes});
  if (!file.write(check) || !file.write(bytes) ||
      renameat(shard.number(), part.c_str(), shard.number(), name.c_str()) != 0)
    unlinkat(shard.number(), part.c_str(), 0);
  const uint64_t random = std::stoull(check.substr(0, 8), nullptr, 16);
  if (random % bytesPerSweep < bytes.size() + blockSize) sweep(shard);
}

}  // namespace poclstatic::cache
