"""umat.py [REPEATS]: compares OpenCV's OpenCL code with its own, and then watches memory over the repeats."""

import os
import resource
import sys
from pathlib import Path

import cv2 as cv
import numpy as np

random = np.random.default_rng(1)
colour = cv.resize(random.integers(0, 256, (30, 40, 3), np.uint8), (320, 240), interpolation=cv.INTER_CUBIC)
grey, other = colour[..., 0].copy(), colour[..., 1].copy()
real = grey.astype(np.float32) / 255
turn = cv.getRotationMatrix2D((160, 120), 20, 0.9)
box = np.ones((5, 5), np.uint8)

# Name: the operation, given a function that wraps each input, and the mean difference that is allowed.
OPERATIONS = {
    "add": (lambda m: cv.add(m(grey), m(other)), 0),
    "absdiff": (lambda m: cv.absdiff(m(grey), m(other)), 0),
    "addWeighted": (lambda m: cv.addWeighted(m(grey), 0.25, m(other), 0.5, 3), 0),
    "multiply": (lambda m: cv.multiply(m(real), m(real)), 0),
    "bitwise_xor": (lambda m: cv.bitwise_xor(m(grey), m(other)), 0),
    "compare": (lambda m: cv.compare(m(grey), m(other), cv.CMP_GT), 0),
    "exp": (lambda m: cv.exp(m(real)), 1e-5),
    "magnitude": (lambda m: cv.magnitude(m(real), m(real)), 1e-6),
    "flip": (lambda m: cv.flip(m(colour), -1), 0),
    "transpose": (lambda m: cv.transpose(m(grey)), 0),
    "LUT": (lambda m: cv.LUT(m(grey), m(other[:1, :256].copy())), 0),
    "sumElems": (lambda m: cv.sumElems(m(colour)), 0),
    "minMaxLoc": (lambda m: cv.minMaxLoc(m(real))[:2], 0),
    "countNonZero": (lambda m: cv.countNonZero(m(grey)), 0),
    "reduce": (lambda m: cv.reduce(m(real), 1, cv.REDUCE_SUM), 1e-3),
    "cvtColor to grey": (lambda m: cv.cvtColor(m(colour), cv.COLOR_BGR2GRAY), 0),
    "cvtColor to HSV": (lambda m: cv.cvtColor(m(colour), cv.COLOR_BGR2HSV), 0),
    "threshold": (lambda m: cv.threshold(m(grey), 100, 255, cv.THRESH_BINARY)[1], 0),
    "resize": (lambda m: cv.resize(m(colour), (500, 333)), 0.3),
    "warpAffine": (lambda m: cv.warpAffine(m(real), turn, (320, 240)), 1e-3),
    "copyMakeBorder": (lambda m: cv.copyMakeBorder(m(grey), 3, 4, 5, 6, cv.BORDER_REFLECT), 0),
    "blur": (lambda m: cv.blur(m(real), (5, 5)), 1e-6),
    "GaussianBlur": (lambda m: cv.GaussianBlur(m(real), (7, 7), 1.5), 1e-6),
    "medianBlur": (lambda m: cv.medianBlur(m(grey), 5), 0),
    "bilateralFilter": (lambda m: cv.bilateralFilter(m(grey), 5, 30, 3), 0.01),
    "filter2D": (lambda m: cv.filter2D(m(real), -1, real[:5, :5] / 25), 1e-6),
    "Sobel": (lambda m: cv.Sobel(m(real), cv.CV_32F, 1, 0), 1e-6),
    "erode": (lambda m: cv.erode(m(grey), box), 0),
    "pyrDown": (lambda m: cv.pyrDown(m(real)), 1e-6),
    "pyrUp": (lambda m: cv.pyrUp(m(real)), 1e-6),
    "integral": (lambda m: cv.integral(m(grey)), 0),
    "equalizeHist": (lambda m: cv.equalizeHist(m(grey)), 0),
    "CLAHE": (lambda m: cv.createCLAHE().apply(m(grey)), 0.01),
    "Canny": (lambda m: cv.Canny(m(grey), 50, 120), 0.5),
    "cornerHarris": (lambda m: cv.cornerHarris(m(real), 3, 3, 0.04), 1e-7),
    "matchTemplate": (lambda m: cv.matchTemplate(m(real), m(real[:8, :8].copy()), cv.TM_SQDIFF), 1e-4),
}


def values(result):
    return np.asarray(result.get() if isinstance(result, cv.UMat) else result, np.float64)


def cached_programs():
    """OpenCV falls back to its own code in silence, but it stores each program that it has built."""
    return sum(file.stat().st_size for file in Path(os.environ["XDG_CACHE_HOME"]).glob("opencv/**/*.bin"))


def peak_kibibytes_after(repeats):
    for _ in range(repeats):
        for name in ("add", "GaussianBlur", "resize", "sumElems", "equalizeHist"):
            values(OPERATIONS[name][0](cv.UMat))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


os.environ["OPENCV_OPENCL_RAISE_ERROR"] = "1"
assert cv.ocl.useOpenCL()
problems = []
for name, (operation, allowed) in OPERATIONS.items():
    before = cached_programs()
    difference = np.abs(values(operation(cv.UMat)) - values(operation(np.asarray))).mean()
    if not difference <= allowed:
        problems.append(f"{name} differs by {difference}")
    if cached_programs() == before:
        problems.append(f"{name} built no program")

if len(sys.argv) > 1:
    settled = peak_kibibytes_after(int(sys.argv[1]))
    growth = peak_kibibytes_after(int(sys.argv[1])) - settled
    print(f"memory grew by {growth} KiB")
    if growth > 2048:
        problems.append("memory grows")
sys.exit("\n".join(problems) or None)
