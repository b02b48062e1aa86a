from tsignal_plugin.cli import run

run()
