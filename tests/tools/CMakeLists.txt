loomfft_add_pytest(tools)
