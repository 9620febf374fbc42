/* With this directory on the library path, -lOpenCL means poclstatic's archive. */
INPUT(../../libpoclstatic.a -lstdc++ -lm)
