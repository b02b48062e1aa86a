"""The command lines and layouts of SignalP and DeepSig. Nothing else imports this package."""
