"""Downloads, zips and notebooks become submissions. Runs none of their code."""
