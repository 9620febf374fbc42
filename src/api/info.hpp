#pragma once

#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "api/entry.hpp"

namespace poclstatic {

/// The last three parameters of every clGet*Info, and their protocol.
class InfoReply {
 public:
  InfoReply(size_t capacity, void* value, size_t* size) : capacity_(capacity), value_(value), size_(size) {}

  /// Name the type that the specification gives.
  template <class T>
  void as(const std::type_identity_t<T>& value) const {
    list<T>({&value, 1});
  }
  template <class T>
  void list(std::span<const std::type_identity_t<T>> values) const {
    bytes(values.data(), values.size_bytes());
  }
  void text(const std::string& value) const { bytes(value.c_str(), value.size() + 1); }
  template <class T>
  void handle(const T* object) const {
    as<typename T::Handle>(handleOf(object));
  }
  template <class T>
  void handles(const std::vector<Ref<T>>& objects) const {
    std::vector<typename T::Handle> values;
    values.reserve(objects.size());
    for (const Ref<T>& object : objects) values.push_back(handleOf(object.get()));
    list<typename T::Handle>(values);
  }

  void bytes(const void* data, size_t size) const {
    void* target = reserve(size);
    if (target != nullptr && size != 0) std::memcpy(target, data, size);
  }
  /// Where an answer of this size goes, or null if only the size was asked for.
  void* reserve(size_t size) const {
    require(value_ == nullptr || capacity_ >= size, CL_INVALID_VALUE, "param_value_size is too small");
    if (size_ != nullptr) *size_ = size;
    return value_;
  }

 private:
  size_t capacity_;
  void* value_;
  size_t* size_;
};

[[noreturn]] inline void failUnknownQuery() { fail(CL_INVALID_VALUE, "param_name is not a known query"); }

}  // namespace poclstatic
