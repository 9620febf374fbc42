#include "compiler/source_file_system.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace poclstatic {
namespace {

using Kind = DiskEntry::Kind;

constexpr uint64_t embeddedDevice = UINT64_MAX;

std::string normalised(llvm::StringRef path) {
  llvm::SmallString<256> result = path;
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return std::string(result);
}

class OpenFile final : public llvm::vfs::File {
 public:
  OpenFile(llvm::vfs::Status status, llvm::StringRef text) : status_(std::move(status)), text_(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t /*size*/,
                                                               bool /*terminated*/,
                                                               bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }
  std::error_code close() override { return {}; }

 private:
  llvm::vfs::Status status_;
  llvm::StringRef text_;
};

}  // namespace

SourceFileSystem::SourceFileSystem(std::span<const Header> headers) {
  // Of several headers with one name, the first counts.
  const auto add = [&](llvm::StringRef path, Kind kind, const std::string& text) {
    embedded_.try_emplace(path.str(), DiskEntry{kind, embeddedDevice, embedded_.size(), text});
  };
  add("", Kind::Directory, "");
  for (const Header& header : headers) {
    const std::string path = normalised(header.name);
    add(path, Kind::File, header.text);
    for (auto parent = llvm::sys::path::parent_path(path); !parent.empty();
         parent = llvm::sys::path::parent_path(parent))
      add(parent, Kind::Directory, "");
  }
}

std::string SourceFileSystem::absolute(const std::string& path) const {
  if (path.starts_with('/')) return path;
  return path == "." ? directory_ : directory_ + "/" + path;
}

IncludedFiles SourceFileSystem::includedFiles() const {
  if (!hasRead_) return {};
  IncludedFiles files{directory_, {}};
  for (const auto& [path, entry] : disk_) files.fingerprints[path] = entry.fingerprint();
  return files;
}

const DiskEntry& SourceFileSystem::find(const std::string& path) {
  if (const auto found = embedded_.find(normalised(path)); found != embedded_.end()) return found->second;
  hasRead_ = true;
  if (!path.starts_with('/')) return missing_;
  const auto [found, isNew] = disk_.try_emplace(path);
  if (isNew) found->second = DiskEntry::read(path);
  return found->second;
}

llvm::ErrorOr<llvm::vfs::Status> SourceFileSystem::status(const llvm::Twine& path) {
  namespace fs = llvm::sys::fs;
  const DiskEntry& entry = find(path.str());
  if (entry.kind == Kind::Missing) return std::errc::no_such_file_or_directory;
  if (entry.kind == Kind::TooLarge) return std::errc::file_too_large;
  const auto type = entry.kind == Kind::File ? fs::file_type::regular_file : fs::file_type::directory_file;
  return llvm::vfs::Status(path, {entry.device, entry.inode}, {}, 0, 0, entry.text.size(), type,
                           fs::all_read);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> SourceFileSystem::openFileForRead(const llvm::Twine& path) {
  auto found = status(path);
  if (!found) return found.getError();
  if (found->isDirectory()) return std::errc::is_a_directory;
  return std::make_unique<OpenFile>(std::move(*found), find(path.str()).text);
}

llvm::vfs::directory_iterator SourceFileSystem::dir_begin(const llvm::Twine& /*path*/,
                                                          std::error_code& error) {
  error = std::make_error_code(std::errc::operation_not_permitted);
  return {};
}

}  // namespace poclstatic
