// What every entry point is made of: it turns handles into objects, validates and delegates.
#pragma once

#include <CL/opencl.h>

#include <type_traits>

#include "runtime/context.hpp"
#include "runtime/error.hpp"
#include "runtime/loans.hpp"

namespace poclstatic {

/// Reports the exception being handled to the context of `subject`, if that is a valid handle.
cl_int reportFailure(const void* subject, const char* function) noexcept;

/// The one place where an error becomes a code. `subject` is the handle that the call is about.
template <class Body>
cl_int guarded(const void* subject, const Body& body, const char* function = __builtin_FUNCTION()) {
  const Loans loans;
  try {
    body();
    return CL_SUCCESS;
  } catch (const std::exception&) {
    return reportFailure(subject, function);
  }
}

/// For entry points that return a handle or a pointer, and their code through `error`.
template <class Body>
auto guarded(const void* subject, cl_int* error, const Body& body,
             const char* function = __builtin_FUNCTION()) {
  decltype(body()) result = nullptr;
  const cl_int code = guarded(subject, [&] { result = body(); }, function);
  if (error != nullptr) *error = code;
  return result;
}

[[noreturn]] void failHandle(ObjectKind kind, cl_int code, const char* argument);

/// Borrows the object until the call returns.
template <class T>
T& unwrap(typename T::Handle handle, const char* argument = nullptr, cl_int code = T::invalid) {
  Object* object = Loans::borrow(handle, T::kind);
  if (object == nullptr) failHandle(T::kind, code, argument);
  return static_cast<T&>(*object);
}

/// Also checks that it belongs to `context`.
template <class T>
T& unwrapIn(const Context& context, typename T::Handle handle, const char* argument = nullptr) {
  T& object = unwrap<T>(handle, argument);
  require(&object.context() == &context, CL_INVALID_CONTEXT, "the objects belong to different contexts");
  return object;
}

/// Gives a new object to the application.
template <class T>
typename T::Handle publish(Ref<T> object) {
  return static_cast<typename T::Handle>(Object::publish(std::move(object), T::kind));
}

/// The handle of a published object, or null, for a query or a callback.
template <class T>
typename T::Handle handleOf(const T* object) {
  return object != nullptr ? static_cast<typename T::Handle>(object->expose()) : nullptr;
}

template <class T>
cl_int retain(typename T::Handle handle, const char* function = __builtin_FUNCTION()) {
  if (Object::retainHandle(handle, T::kind)) return CL_SUCCESS;
  return guarded(handle, [] { failHandle(T::kind, T::invalid, nullptr); }, function);
}

template <class T>
cl_int release(typename T::Handle handle, const char* function = __builtin_FUNCTION()) {
  if (Object::releaseHandle(handle, T::kind)) return CL_SUCCESS;
  return guarded(handle, [] { failHandle(T::kind, T::invalid, nullptr); }, function);
}

/// Calls `visit(name, value)` for each pair of a list that ends with a zero, and returns a copy of
/// the list. A name that comes twice throws `repeated`.
template <class Property, class Visit>
std::vector<Property> readProperties(const Property* list, cl_int repeated, const Visit& visit) {
  if (list == nullptr) return {};
  const Property* end = list;
  for (; *end != 0; end += 2) {
    for (const Property* earlier = list; earlier != end; earlier += 2) {
      require(*earlier != *end, repeated, "a property is given twice");
    }
    visit(end[0], end[1]);
  }
  return std::vector<Property>(list, end + 1);
}

}  // namespace poclstatic
