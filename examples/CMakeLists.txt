belay_subfolders()
