#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <span>
#include <string>

#include "compiler/included_files.hpp"
#include "runtime/compiler.hpp"

namespace poclstatic {

/// The files that Clang sees. A relative path is one of the program's embedded headers, and an absolute
/// one may also be on the disk. Each path is read once, so that what was compiled is what is recorded.
class SourceFileSystem final : public llvm::vfs::FileSystem {
 public:
  explicit SourceFileSystem(std::span<const Header> headers);

  /// Against the working directory.
  std::string absolute(const std::string& path) const;
  /// Until now Clang has only checked that its search path exists, which alone changes no result.
  void startReading() { hasRead_ = false; }
  IncludedFiles includedFiles() const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine& path, std::error_code& error) override;
  std::error_code setCurrentWorkingDirectory(const llvm::Twine& /*path*/) override { return {}; }
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return directory_; }

 private:
  const DiskEntry& find(const std::string& path);

  std::string directory_ = workingDirectory();
  std::map<std::string, DiskEntry> embedded_;
  std::map<std::string, DiskEntry> disk_;
  DiskEntry missing_;
  bool hasRead_ = false;
};

}  // namespace poclstatic
