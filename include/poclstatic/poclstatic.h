/* What poclstatic offers beyond OpenCL. Nothing here needs to be called. */
#ifndef POCLSTATIC_H
#define POCLSTATIC_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives a setting the value that the environment variable of the same name would give it, such as
 * poclstatic_set("POCLSTATIC_THREADS", "4"). Call it before the first OpenCL function.
 * A null value gives the environment its say again.
 * Returns CL_INVALID_VALUE for an unknown name or a malformed value. */
extern CL_API_ENTRY cl_int poclstatic_set(const char* name, const char* value);

#ifdef __cplusplus
}
#endif

#endif
