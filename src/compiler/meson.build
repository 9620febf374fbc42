sources += files('llvm_startup.cpp')
