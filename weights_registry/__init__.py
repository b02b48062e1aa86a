"""The registry and the models that ship, installed as `tsignal_plugin.weights`."""
