builtin_sources += files('image_addressing.cl', 'image_functions.cl', 'image_pixels.cl')
