"""Compares silx's median filter with SciPy's. Its kernel needs work-items to run in ascending order."""

import numpy as np
from scipy.ndimage import median_filter
from silx.opencl.medfilt import MedianFilter2D

image = np.random.default_rng(1).random((96, 128), np.float32)
median = MedianFilter2D(image.shape, devicetype="cpu")
for size in range(3, 16, 2):
    expected = median_filter(image, size, mode="nearest")
    np.testing.assert_array_equal(median.medfilt2d(image, size), expected, f"{size}x{size}")
