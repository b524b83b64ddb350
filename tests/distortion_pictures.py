"""Colourful, detailed pictures, on which every kind of distortion can be seen."""

import cv2
import numpy as np
import pydicom
from PIL import Image


def textured(seed=0, size=(200, 160)):
    random = np.random.default_rng(seed)
    coarse = random.integers(60, 196, (4, 4, 3), np.uint8)
    colours = cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
    return (colours + random.integers(-30, 31, (*size[::-1], 1))).clip(0, 255).astype(np.uint8)


def write_photos(folder, count, first=0):
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(first, first + count):
        Image.fromarray(textured(seed)).save(folder / f"photo{seed}.png")
    return folder


def write_dicom(path, grey, interpretation="MONOCHROME2", patient=""):
    """`grey` is 12-bit."""
    tags = pydicom.Dataset()
    tags.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    tags.PatientID = patient
    tags.set_pixel_data(grey.astype(np.uint16), interpretation, 12)
    tags.save_as(path, enforce_file_format=True)
