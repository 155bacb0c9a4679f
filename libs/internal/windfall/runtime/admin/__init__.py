"""AdminService, which every process serves."""
