#include "compiler/included_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "compiler/descriptor.hpp"
#include "compiler/digest.hpp"

namespace poclstatic {

DiskEntry DiskEntry::read(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  DiskEntry entry{Kind::Directory, status.st_dev, status.st_ino, {}};
  if (S_ISDIR(status.st_mode)) return entry;
  if (!S_ISREG(status.st_mode)) return {};
  entry.kind = Kind::TooLarge;
  if (static_cast<uint64_t>(status.st_size) > maxSourceSize) return entry;

  auto text = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)).read(status.st_size);
  if (!text) return {};
  entry.kind = Kind::File;
  entry.text = std::move(*text);
  return entry;
}

std::string DiskEntry::fingerprint() const {
  return kind == Kind::File ? digest({text}) : std::to_string(static_cast<int>(kind));
}

std::string workingDirectory() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

std::vector<std::string> IncludedFiles::found() const {
  std::vector<std::string> paths;
  for (const auto& [path, fingerprint] : fingerprints) {
    if (fingerprint.size() == digestLength) paths.push_back(path);
  }
  return paths;
}

bool IncludedFiles::unchanged() const {
  if (fingerprints.empty()) return true;
  return directory == workingDirectory() && std::ranges::all_of(fingerprints, [](const auto& known) {
           return DiskEntry::read(known.first).fingerprint() == known.second;
         });
}

}  // namespace poclstatic
