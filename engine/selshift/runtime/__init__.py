"""What every computation needs: errors, progress, threads and compilation."""
