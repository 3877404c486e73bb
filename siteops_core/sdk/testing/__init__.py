"""Contract tests for drivers, which need pytest. The kind `Hosting` has `hosting.HostingContract`, and so on."""
