"""redis.py SERVER: starts that Redis server in the working folder, and sends it the commands of redis.txt."""

import socket
import subprocess
import sys
import time
from pathlib import Path

OPTIONS = ["--port", "0", "--unixsocket", "socket", "--enable-debug-command", "yes"]

with subprocess.Popen([sys.argv[1], *OPTIONS]) as server, socket.socket(socket.AF_UNIX) as connection:
    while server.poll() is None and connection.connect_ex("socket"):
        time.sleep(0.1)
    for command in Path(__file__).with_suffix(".txt").read_bytes().splitlines(keepends=True):
        connection.sendall(command)
        time.sleep(0.02)
    while connection.recv(65536):
        pass
