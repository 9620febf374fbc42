sources += files('llvm_startup.cpp')
subdir('builtins')
