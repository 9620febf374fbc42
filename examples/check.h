#pragma once

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

/* Ends the program if an OpenCL call has failed. */
static inline void check(cl_int code, const char* call) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with code %d\n", call, code);
  exit(EXIT_FAILURE);
}

/* A context's callback, which is told why. */
static inline void CL_CALLBACK explain(const char* message, const void* detail, size_t size, void* user) {
  (void)detail, (void)size, (void)user;
  fprintf(stderr, "%s\n", message);
}
