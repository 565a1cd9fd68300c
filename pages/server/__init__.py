"""What the server does besides running pages: middleware, access and routes."""
