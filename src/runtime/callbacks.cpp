#include "runtime/callbacks.hpp"

#include <condition_variable>
#include <mutex>
#include <ranges>

#include "runtime/process.hpp"

namespace poclstatic {
namespace {

constinit thread_local unsigned retiringDepth = 0;
constinit thread_local bool servesCallbacks = false;

class CallbackThread {
 public:
  void start() {
    const std::scoped_lock lock(mutex_);
    if (!started_) launch();
  }

  void post(Callbacks& callbacks) {
    const std::scoped_lock lock(mutex_);
    pending_.splice(pending_.end(), callbacks);
    posted_.notify_one();
  }

  void replace() {
    const std::scoped_lock lock(mutex_);
    launch();
    servesCallbacks = false;
  }

 private:
  void launch() {
    startThread("cl-callbacks", size_t{8} << 20, [this] { serve(); });
    started_ = true;
  }

  std::function<void()> next() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return !pending_.empty(); });
    std::function<void()> callback = std::move(pending_.front());
    pending_.pop_front();
    return callback;
  }

  void serve() {
    servesCallbacks = true;
    while (servesCallbacks) next()();
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  Callbacks pending_;
  bool started_ = false;
};

constinit PerProcess<CallbackThread> callbackThread;

}  // namespace

void prepareForCallbacks() { callbackThread.get().start(); }

void deferCallbacks(Callbacks& callbacks) noexcept { callbackThread.get().post(callbacks); }

void invokeCallback(std::function<void()> callback) noexcept {
  if (retiringDepth == 0) return callback();
  Callbacks one;
  try {
    prepareForCallbacks();
    one.push_back(std::move(callback));
  } catch (const std::exception&) {
    return callback();  // NOLINT(bugprone-use-after-move): it was not moved. Better here than never.
  }
  deferCallbacks(one);
}

void relieveCallbackThread() noexcept {
  try {
    if (servesCallbacks) callbackThread.get().replace();
  } catch (const std::exception&) {
    return;  // Later callbacks then wait for this one.
  }
}

Retiring::Retiring() { ++retiringDepth; }
Retiring::~Retiring() { --retiringDepth; }

DestructorCallbacks::~DestructorCallbacks() {
  for (auto& callback : std::views::reverse(callbacks_)) invokeCallback(std::move(callback));
}

void DestructorCallbacks::add(std::function<void()> callback) {
  const std::scoped_lock lock(lock_);
  callbacks_.push_back(std::move(callback));
}

}  // namespace poclstatic
