"""What is done with a project and its task: teaching, fitting, evaluating and exporting."""
