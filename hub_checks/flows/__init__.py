"""What spans several features: sessions, teams, status, jobs, and a hub's life from creation to its end."""
