"""A stream of bytes, from `farfifo send` to `farfifo recv` or through a test node's echo.

`BEGIN` and `END` frame the data. Each is answered with `REPLY` set, as a test node does by itself; the answer
to `END` says how many bytes were written. A raw stream has neither.
"""
