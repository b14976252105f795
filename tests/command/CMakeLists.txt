loomfft_add_pytest(command LOOMFFT_COMMAND=$<TARGET_FILE:loomfft_command>)
