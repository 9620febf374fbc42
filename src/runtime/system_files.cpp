#include "runtime/system_files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace poclstatic {

std::string readSystemFile(const std::string& path, size_t limit) {
  std::string text(limit, '\0');
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const ssize_t size = read(file, text.data(), text.size());
  close(file);
  text.resize(size > 0 ? static_cast<size_t>(size) : 0);
  return text;
}

std::vector<std::string> readControlGroupFiles(const std::string& controller, const std::string& name) {
  // Each line is NUMBER:CONTROLLERS:PATH. Version 1 has a dozen of them, and a container's path is long.
  const std::string groups = readSystemFile("/proc/self/cgroup", size_t{16} << 10);
  const size_t field = groups.find(':' + controller + ':');
  if (field == std::string::npos) return {};
  const size_t start = field + controller.size() + 2;
  std::string group = groups.substr(start, groups.find('\n', start) - start);
  if (!group.ends_with('/')) group += '/';

  std::vector<std::string> texts;
  const std::string root = "/sys/fs/cgroup/" + controller;
  for (size_t slash = group.find('/'); slash != std::string::npos; slash = group.find('/', slash + 1)) {
    std::string path = root;
    path.append(group, 0, slash + 1).append(name);
    if (std::string text = readSystemFile(path); !text.empty()) texts.push_back(std::move(text));
  }
  return texts;
}

bool fileMayGrowTo(uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

}  // namespace poclstatic
