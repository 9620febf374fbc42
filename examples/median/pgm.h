/* Grey images in Netpbm's PGM format, plain (P2) or raw (P5), with 8 or 16 bits. */
#ifndef PGM_H
#define PGM_H

#include <stdint.h>

typedef struct {
  int width;
  int height;
  int white;
  uint16_t* pixels;
} Image;

/* Both return NULL, or what went wrong. The caller frees the pixels. */
const char* readPgm(const char* path, Image* image);
const char* writePgm(const char* path, const Image* image);

#endif
