#include "process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace bench {
namespace {

/// The child's end of the channel stands in for its standard input.
constexpr int parentChannel = STDIN_FILENO;

void sendLine(int channel, const std::string& line) {
  const std::string text = line + '\n';
  // A dead peer is noticed when its answer does not come.
  ::send(channel, text.data(), text.size(), MSG_NOSIGNAL);
}

std::optional<std::string> receiveLine(int channel) {
  std::string line;
  for (char letter = 0; read(channel, &letter, 1) == 1; line += letter) {
    if (letter == '\n') return line;
  }
  return std::nullopt;
}

std::vector<std::string> changedEnvironment(const Environment& changes) {
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.emplace_back(name).append("=").append(value);
  }
  return entries;
}

std::vector<char*> pointers(const std::vector<std::string>& strings) {
  std::vector<char*> result(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) result[i] = const_cast<char*>(strings[i].c_str());
  return result;
}

}  // namespace

Child::Child(const std::vector<std::string>& command, const Environment& changes) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], parentChannel);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int error = posix_spawnp(&id_, command[0].c_str(), &actions, nullptr, pointers(command).data(),
                                 pointers(changedEnvironment(changes)).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  channel_ = ends[0];
  if (error != 0) {
    close(channel_);
    throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
  }
}

Child::~Child() {
  if (id_ != 0) {
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  close(channel_);
}

void Child::send(const std::string& line) const { sendLine(channel_, line); }

std::string Child::receive(double timeoutSeconds) const {
  pollfd readable{.fd = channel_, .events = POLLIN, .revents = 0};
  if (poll(&readable, 1, static_cast<int>(timeoutSeconds * 1000)) == 0) throw std::runtime_error("timed out");
  if (auto line = receiveLine(channel_)) return *line;
  throw std::runtime_error("crashed");
}

void Child::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  if (status != 0) throw std::runtime_error("a child process failed");
}

void Child::signal(int number) const { kill(id_, number); }

void sendToParent(const std::string& line) { sendLine(parentChannel, line); }

std::optional<std::string> receiveFromParent() { return receiveLine(parentChannel); }

std::string ownExecutable() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace bench
