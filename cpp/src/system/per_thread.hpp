// Stands for `thread_local` where the type has a destructor.
#pragma once

#ifdef __MINGW32__
#include <cxxabi.h>
#endif

namespace stridewise::system {

/// The calling thread's one object of this type, which ends with the thread.
template <class T>
T& per_thread() {
#if defined(__MINGW32__) && !defined(__clang__)
  // GCC frees a thread's variables there before it runs their destructors.
  thread_local T* object = nullptr;
  if (!object) {
    object = new T();
    abi::__cxa_thread_atexit([](void* ended) { delete static_cast<T*>(ended); }, object, nullptr);
  }
  return *object;
#else
  thread_local T object;
  return object;
#endif
}

}  // namespace stridewise::system
