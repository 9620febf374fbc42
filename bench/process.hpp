#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Changes to the environment. An empty value removes the variable.
using Environment = std::map<std::string, std::string>;

/// A child process that exchanges lines with its parent, apart from whatever its runtime prints.
class Child {
 public:
  Child(const std::vector<std::string>& command, const Environment& changes);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void send(const std::string& line) const;
  /// Throws if the child ends or stays silent for too long.
  std::string receive(double timeoutSeconds) const;
  /// Throws unless the child exits with success.
  void wait();
  void signal(int number) const;

 private:
  pid_t id_ = 0;
  int channel_ = -1;
};

/// The child's side.
void sendToParent(const std::string& line);
std::optional<std::string> receiveFromParent();

std::string ownExecutable();

}  // namespace bench
