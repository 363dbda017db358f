import pytest
from PIL import Image, ImageDraw, ImageFont


@pytest.fixture
def printed():
    def picture(lines=("Total 458.78",), size=(480, 240), height=32, pitch=60):
        image = Image.new("L", size, "white")
        for row, line in enumerate(lines):
            ImageDraw.Draw(image).text((40, 30 + row * pitch), line, "black", ImageFont.load_default(height))
        return image

    return picture
