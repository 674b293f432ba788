//! The page's live view.

fn main() {
    leptos::mount::mount_to_body(ratelab::ui::live_view);
}
