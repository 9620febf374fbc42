/* host IMAGE PLUG_IN...: runs the example in each shared object in turn, leaving them all loaded. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int i = 2; i < argc; i++) {
    void* plugIn = dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL);
    if (!plugIn) return fputs(dlerror(), stderr), 1;
    int (*plugInMain)(int, char**) = (int (*)(int, char**))dlsym(plugIn, "plugInMain");
    if (plugInMain(2, argv) != 0) return 1;
  }
  return 0;
}
