#include "files.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace bench {

std::string readFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string kernelSource(const std::string& name) { return readFile(KERNEL_DIRECTORY "/" + name + ".cl"); }

}  // namespace bench
