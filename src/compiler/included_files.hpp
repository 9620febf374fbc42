#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace poclstatic {

/// The limit on a program's source, on each file that it includes, and on a SPIR-V module.
inline constexpr uint64_t maxSourceSize = uint64_t{64} << 20;

/// What is at a path on the disk.
struct DiskEntry {
  enum class Kind : uint8_t { Missing, Directory, File, TooLarge };
  Kind kind = Kind::Missing;  // also what cannot be read, and devices and pipes, which may never end
  uint64_t device = 0;
  uint64_t inode = 0;
  std::string text;

  static DiskEntry read(const std::string& path);
  std::string fingerprint() const;
};

/// Empty where there is none.
std::string workingDirectory();

/// What a compilation learnt from the disk, including where it found nothing.
struct IncludedFiles {
  std::string directory;                            // the working directory
  std::map<std::string, std::string> fingerprints;  // by absolute path

  bool unchanged() const;
  std::vector<std::string> found() const;
};

}  // namespace poclstatic
