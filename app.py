"""Start the page from a checkout. This takes the same arguments as `fuzzyweb serve`."""

from fuzzyweb.cli import serve_main

if __name__ == "__main__":
    serve_main()
