"""The Solara page. It shows and steers; the science is all in the layers below."""
