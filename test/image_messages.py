"""Stand-ins with the fields of sensor_msgs, and encoders written from the formats' definitions."""

from types import SimpleNamespace

import numpy as np


def image(samples, encoding, padding=0, big_endian=False, size=None):
    stored = samples.astype(samples.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = stored.reshape(len(stored), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=171)
    width, height = size or (samples.shape[1], samples.shape[0])
    return SimpleNamespace(
        encoding=encoding,
        width=width,
        height=height,
        step=rows.shape[1],
        is_bigendian=big_endian,
        data=rows.tobytes(),
    )


def compressed(data, format="jpeg"):
    return SimpleNamespace(format=format, data=bytes(data))


def header(seconds=0.0, frame_id="optical"):
    stamp = SimpleNamespace(sec=int(seconds), nanosec=round(seconds % 1 * 1e9))
    return SimpleNamespace(stamp=stamp, frame_id=frame_id)


def mosaic(bgr, pattern):
    raw = np.empty(bgr.shape[:2], bgr.dtype)
    for place, colour in enumerate(pattern):
        cells = np.s_[place // 2 :: 2, place % 2 :: 2]
        raw[cells] = bgr[..., "bgr".index(colour)][cells]
    return raw


def bt601(bgr):
    blue, green, red = np.moveaxis(bgr / 255, -1, 0)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    planes = 16 + 219 * luma, 128 + 224 * (blue - luma) / 1.772, 128 + 224 * (red - luma) / 1.402
    return [np.rint(plane).astype(np.uint8) for plane in planes]


def encode(bgr, encoding, padding=0, big_endian=False):
    height, width = bgr.shape[:2]
    y, u, v = bt601(bgr)
    if encoding in ("uyvy", "yuv422", "yuyv", "yuv422_yuy2"):
        chroma = np.dstack([u[:, ::2], v[:, ::2]]).reshape(height, width)
        pairs = [chroma, y] if encoding in ("uyvy", "yuv422") else [y, chroma]
        return image(np.dstack(pairs), encoding, padding)
    if encoding in ("nv12", "nv21"):
        chroma = np.dstack([u, v] if encoding == "nv12" else [v, u])[::2, ::2].reshape(-1, width)
        return image(np.vstack([y, chroma]), encoding, padding, size=(width, height))
    if encoding == "nv24":
        message = image(y, encoding, padding)
        message.data += image(np.dstack([u, v]), encoding, 2 * padding).data
        return message
    if "16" in encoding:
        bgr = bgr.astype(np.uint16) * 16 + 1  # twelve bits, whose two bytes differ
    name = {"C1": "mono", "C3": "bgr", "C4": "bgra"}.get(encoding[-2:], encoding.rstrip("168"))
    if name.startswith("bayer"):
        return image(mosaic(bgr, name[-4:]), encoding, padding, big_endian)
    planes = dict(zip("bgr", np.moveaxis(bgr, -1, 0), strict=True))
    planes["a"] = np.full_like(planes["g"], np.iinfo(bgr.dtype).max)
    samples = np.dstack([planes[letter] for letter in ("g" if name == "mono" else name)])
    return image(samples, encoding, padding, big_endian)
