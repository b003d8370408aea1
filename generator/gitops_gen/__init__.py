"""gitops-gen. The command line is the public interface; the only public Python names are these and `cli.main`."""

__version__ = "0.1.0"
