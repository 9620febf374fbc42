#include "pgm.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PIXELS = 1 << 28, END = -1, NOT_A_NUMBER = -2 };

/* The next character, with a comment standing for the line end that closes it. */
static int nextCharacter(FILE* file) {
  int c = getc(file);
  if (c == '#') {
    while (c != EOF && c != '\n' && c != '\r') c = getc(file);
  }
  return c;
}

/* Reads a decimal number and the character that ends it. One over MAX_PIXELS is not read exactly. */
static long readNumber(FILE* file, int* ending) {
  int c = nextCharacter(file);
  while (isspace(c)) c = nextCharacter(file);
  if (c == EOF) return END;
  long value = 0;
  for (; isdigit(c); c = nextCharacter(file)) {
    if (value <= MAX_PIXELS) value = value * 10 + (c - '0');
  }
  *ending = c;
  return c == EOF || isspace(c) ? value : NOT_A_NUMBER;
}

static long readRawSample(FILE* file, int white) {
  const int high = white > 255 ? getc(file) : 0;
  const int low = high == EOF ? EOF : getc(file);
  return low == EOF ? END : high * 256L + low;
}

static const char* readPixels(FILE* file, int plain, Image* image) {
  int ending = 0;
  for (int i = 0; i < image->width * image->height; i++) {
    const long sample = plain ? readNumber(file, &ending) : readRawSample(file, image->white);
    if (sample == END) return "the file ends before the last pixel";
    if (sample == NOT_A_NUMBER) return "a pixel is not a whole number";
    if (sample > image->white) return "a pixel is brighter than the header's maximum";
    image->pixels[i] = (uint16_t)sample;
  }
  /* Only white space or another image may follow. */
  int c = nextCharacter(file);
  while (isspace(c)) c = nextCharacter(file);
  return c == EOF || c == 'P' ? NULL : "there are more pixels than the header says";
}

static const char* readImage(FILE* file, Image* image) {
  char magic[3] = "";
  if (fread(magic, 1, 2, file) != 2 || (strcmp(magic, "P2") != 0 && strcmp(magic, "P5") != 0)) {
    return "not a PGM image, whose first two bytes are P2 or P5";
  }
  int ending = 0;
  const long width = readNumber(file, &ending);
  const long height = readNumber(file, &ending);
  const long white = readNumber(file, &ending);
  if (width < 1 || height < 1) return "the header's width and height must be positive numbers";
  if (width > MAX_PIXELS / height) return "the image has more than 2^28 pixels";
  if (white < 1 || white > UINT16_MAX) return "the header's maximum must be from 1 to 65535";
  /* Programs on Windows end the header with CR LF. */
  if (ending == '\r') {
    const int c = getc(file);
    if (c != '\n') ungetc(c, file);
  }
  *image = (Image){(int)width, (int)height, (int)white, malloc(sizeof(uint16_t) * width * height)};
  return image->pixels ? readPixels(file, magic[1] == '2', image) : strerror(errno);
}

const char* readPgm(const char* path, Image* image) {
  image->pixels = NULL;
  FILE* file = fopen(path, "rb");
  if (!file) return strerror(errno);
  const char* problem = readImage(file, image);
  if (ferror(file)) problem = strerror(errno);
  fclose(file);
  return problem;
}

const char* writePgm(const char* path, const Image* image) {
  FILE* file = fopen(path, "wb");
  if (!file) return strerror(errno);
  fprintf(file, "P5\n%d %d\n%d\n", image->width, image->height, image->white);
  for (int i = 0; i < image->width * image->height; i++) {
    if (image->white > 255) putc(image->pixels[i] >> 8, file);
    putc(image->pixels[i] & 255, file);
  }
  const int failed = ferror(file);
  return fclose(file) != 0 || failed ? strerror(errno) : NULL;
}
