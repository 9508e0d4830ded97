"""Extract tables from the files that contain them: workbooks and Word documents."""
