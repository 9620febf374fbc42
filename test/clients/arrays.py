"""Compares PyOpenCL's generated kernels with NumPy."""

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, array, clmath, clrandom

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
count = 100_003
device_reals = clrandom.rand(queue, count, np.float64)
device_keys = clrandom.rand(queue, count, np.int32, a=0, b=10_000)
reals, keys = device_reals.get(), device_keys.get()

assert_allclose(reals.mean(), 0.5, atol=0.01)
assert_allclose((2 * device_reals + device_keys).get(), 2 * reals + keys)
assert_allclose(clmath.sin(device_reals).get(), np.sin(reals))
assert_allclose(((device_reals + 1j) ** 2).get(), (reals + 1j) ** 2)
assert_allclose(array.dot(device_reals, device_reals).get(), reals @ reals)
assert_array_equal(array.max(device_keys).get(), keys.max())
assert_array_equal(array.cumsum(device_keys).get(), keys.cumsum())
assert_array_equal(array.take(device_reals, device_keys).get(), reals[keys])

kept, kept_count, _ = algorithm.copy_if(device_keys, "ary[i] > 300")
assert_array_equal(kept.get()[: kept_count.get()], keys[keys > 300])

sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
(in_order,), _ = sort(device_keys, key_bits=14)
assert_array_equal(in_order.get(), np.sort(keys))
