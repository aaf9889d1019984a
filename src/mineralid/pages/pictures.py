"""Pictures as `data:` addresses, so that a page needs no other file and a server stores none."""

import base64
import io

from PIL import Image

from mineralid.data.store import PhotoStore

THUMBNAIL_SIDE = 128


def data_address(image: Image.Image, quality: int = 85) -> str:
    packed = io.BytesIO()
    image.save(packed, "JPEG", quality=quality, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(packed.getvalue()).decode()


def thumbnail(store: PhotoStore, photo: int) -> str:
    """About 4 kB."""
    image = store.image(photo)
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return data_address(image, quality=70)
